image: hotel_upper.png
mode: trinary
resolution: 0.05
origin: [0.0, 0.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
# Named places for the simulator, as x, y and yaw. map_server ignores them.
places:
  suite_207: [4.65, 2.8, -1.57]
  suite_208: [7.65, 2.8, -1.57]
  suite_209: [17.25, 2.8, -1.57]
  suite_210: [20.0, 2.8, -1.57]
  linen: [5.05, 7.4, -1.57]
  room_201: [1.25, 11.9, 1.57]
  room_202: [5.75, 11.9, 1.57]
  room_203: [9.6, 11.9, 1.57]
  room_204: [14.5, 11.9, 1.57]
  room_205: [17.75, 11.9, 1.57]
  room_206: [22.35, 11.9, 1.57]
  lift_west: [1.0, 7.7, 3.14]
  lift_east: [24.0, 7.7, 0.0]
  landing: [11.6, 7.7, 1.57]
