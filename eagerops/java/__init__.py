"""The Java bridge, for a Python program that has Java classes of its own to call."""

from eagerops.java._jar import classpath
from eagerops.java._jvm import from_java, start, to_java

__all__ = ["classpath", "from_java", "start", "to_java"]
