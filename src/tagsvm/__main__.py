"""`python -m tagsvm`."""

import sys

from tagsvm.cli.main import main

sys.exit(main())
