from eagerops._core.op import *
from eagerops._core.tensor import *
from eagerops._errors import *
