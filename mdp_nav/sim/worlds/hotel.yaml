image: hotel.png
mode: trinary
resolution: 0.05
origin: [0.0, 0.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
# Named places for the simulator, as x, y and yaw. map_server ignores them.
places:
  kitchen: [3.0, 2.4, 0.79]
  restaurant: [11.4, 2.8, 1.57]
  reception: [16.8, 2.4, -1.57]
  dock: [22.2, 1.0, 1.57]
  laundry: [5.05, 7.4, -1.57]
  room_101: [1.25, 11.9, 1.57]
  room_102: [5.75, 11.9, 1.57]
  room_103: [9.6, 11.9, 1.57]
  room_104: [14.5, 11.9, 1.57]
  room_105: [17.75, 11.9, 1.57]
  room_106: [22.35, 11.9, 1.57]
  lift_west: [1.0, 7.7, 3.14]
  lift_east: [24.0, 7.7, 0.0]
  landing: [11.6, 7.7, 1.57]
