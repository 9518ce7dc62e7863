"""What libraries need and the standard lacks, with one meaning on every backend."""

from ._tools.at import at as _at
from ._tools.free_functions import publish as _publish

_publish(globals(), _at)
