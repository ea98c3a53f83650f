<!-- NavigateToPose, planned by mdp_nav. drive.xml is what the robot does with the path. -->
<root BTCPP_format="4" main_tree_to_execute="Drive">
  <include path="drive.xml"/>
  <BehaviorTree ID="Request">
    <ComputePathToPose server_name="mdp_nav/compute_path_to_pose" server_timeout="200"
      planner_id="trip" goal="{goal}" path="{path}" error_code_id="{compute_path_error_code}"/>
  </BehaviorTree>
</root>
