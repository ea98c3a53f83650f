# The two-floor hotel. docs/delivery.md explains each key.
floors:
  ground:
    map: hotel.yaml
    masks: {hazard: hotel_hazard.yaml, slippery: hotel_slippery.yaml}
  upper:
    map: hotel_upper.yaml
    masks: {hazard: hotel_upper_hazard.yaml, slippery: hotel_upper_slippery.yaml}

places:
  kitchen: {floor: ground, x: 3.0, y: 2.4}
  restaurant: {floor: ground, x: 11.4, y: 2.8}
  reception: {floor: ground, x: 16.8, y: 2.4}
  laundry: {floor: ground, x: 5.05, y: 7.4}
  dock: {floor: ground, x: 22.2, y: 1.0, yaw: 1.57, charger: true}
  room_101: {floor: ground, x: 1.25, y: 11.9}
  room_102: {floor: ground, x: 5.75, y: 11.9}
  room_103: {floor: ground, x: 9.6, y: 11.9}
  room_104: {floor: ground, x: 14.5, y: 11.9}
  room_105: {floor: ground, x: 17.75, y: 11.9}
  room_106: {floor: ground, x: 22.35, y: 11.9}
  linen: {floor: upper, x: 5.05, y: 7.4, charger: true}
  room_201: {floor: upper, x: 1.25, y: 11.9}
  room_202: {floor: upper, x: 5.75, y: 11.9}
  room_203: {floor: upper, x: 9.6, y: 11.9}
  room_204: {floor: upper, x: 14.5, y: 11.9}
  room_205: {floor: upper, x: 17.75, y: 11.9}
  room_206: {floor: upper, x: 22.35, y: 11.9}
  suite_207: {floor: upper, x: 4.65, y: 2.8}
  suite_208: {floor: upper, x: 7.65, y: 2.8}
  suite_209: {floor: upper, x: 17.25, y: 2.8}
  suite_210: {floor: upper, x: 20.0, y: 2.8}

lifts:
  west:
    doors: {ground: [1.0, 7.7, 0.0], upper: [1.0, 7.7, 0.0]}
    wait_s: 15
    ride_s: 10
    boarding_probability: 0.9
  east:
    doors: {ground: [24.0, 7.7, 3.14], upper: [24.0, 7.7, 3.14]}
    wait_s: 20
    ride_s: 10
    boarding_probability: 0.8

battery: {range_m: 1000, reserve: 0.1, charge_s: 900}
