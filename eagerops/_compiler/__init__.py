"""Turns op calls into ONNX models that a given device runs correctly."""
