from arrayshim._assembly.faces import publish

from . import LIBRARY

publish(globals(), LIBRARY)
linalg, fft = LIBRARY.backend().xp.linalg, LIBRARY.backend().xp.fft
