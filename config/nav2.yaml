# All that changes in a Nav2 parameter file. Copy these lines into yours; see docs/nav2.md.
bt_navigator:
  ros__parameters:
    default_nav_to_pose_bt_xml: $(find-pkg-share mdp_nav)/config/navigate_to_pose.xml
    default_nav_through_poses_bt_xml: $(find-pkg-share mdp_nav)/config/navigate_through_poses.xml
    wait_for_service_timeout: 30000  # ms, so that Nav2 and mdp_nav may start in either order

local_costmap:
  local_costmap:
    ros__parameters:
      # Before the inflation layer, not under `filters`, so that hazards are inflated as walls are.
      plugins: [voxel_layer, hazard_layer, inflation_layer]
      hazard_layer:
        plugin: nav2_costmap_2d::KeepoutFilter
        filter_info_topic: /mdp_nav/hazard_filter_info
