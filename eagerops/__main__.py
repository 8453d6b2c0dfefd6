import sys

from eagerops._cli import main

sys.exit(main())
