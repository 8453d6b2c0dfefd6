"""The methods that a `Tensor` shares with `ndarray`, each over an array function."""
