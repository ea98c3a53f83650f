"""Where the robot may be, the checks on its localiser, and when to ask for help."""

from mdp_nav.compiled import require_kernels

require_kernels(__name__)
