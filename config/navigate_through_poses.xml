<!-- NavigateThroughPoses, planned by mdp_nav. drive.xml is what the robot does with the path. -->
<root BTCPP_format="4" main_tree_to_execute="Drive">
  <include path="drive.xml"/>
  <BehaviorTree ID="Request">
    <Sequence>
      <RemovePassedGoals input_goals="{goals}" output_goals="{goals}" radius="0.7"/>
      <ComputePathThroughPoses server_name="mdp_nav/compute_path_through_poses" server_timeout="200"
        planner_id="trip" goals="{goals}" path="{path}" error_code_id="{compute_path_error_code}"/>
    </Sequence>
  </BehaviorTree>
</root>
