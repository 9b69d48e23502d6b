import sys

from iterfilter_checks.cli import main

sys.exit(main())
