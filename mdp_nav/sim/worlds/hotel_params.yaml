# The hotel's stairs and wet floor, for `mdp-nav plan --params`.
/**:
  ros__parameters:
    masks: {hazard: hotel_hazard.yaml, slippery: hotel_slippery.yaml}
