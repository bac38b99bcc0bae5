"""`python -m emoflow`."""

import sys

from emoflow.cli.main import main

sys.exit(main())
