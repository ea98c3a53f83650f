<!--
  The part that navigate_to_pose.xml and navigate_through_poses.xml share; each supplies "Request".
  The robot moves only while mdp_nav keeps answering with a path. It never spins or backs up: where
  the controller gets nowhere, mdp_nav asks a person. docs/nav2.md lists the codes.
-->
<root BTCPP_format="4">
  <BehaviorTree ID="Drive">
    <Sequence>
      <Script code="failures := 0; follow_path_error_code := 0"/>
      <RecoveryNode name="StopAndGoOn" number_of_retries="2000000000">
        <Sequence>
          <PipelineSequence name="FollowAndReplan">
            <ControllerSelector selected_controller="{selected_controller}"
              default_controller="FollowPath" topic_name="controller_selector"/>
            <!-- mdp_nav holds each answer until it has news, or for 0.2 s; that sets the pace. -->
            <RateController hz="100">
              <SubTree ID="Plan" _autoremap="true"/>
            </RateController>
            <FollowPath path="{path}" controller_id="{selected_controller}" server_timeout="200"
              error_code_id="{follow_path_error_code}"/>
          </PipelineSequence>
          <!-- Success needs mdp_nav's word too, given after the robot has stopped. -->
          <SubTree ID="Plan" _autoremap="true"/>
        </Sequence>
        <Sequence>
          <SubTree ID="Stop" _autoremap="true"/>
          <Fallback>
            <Sequence name="WaitUntilFound" _failureIf="code != 250">
              <RetryUntilSuccessful num_attempts="-1">
                <Sequence>
                  <ForceSuccess><SubTree ID="Plan" _autoremap="true"/></ForceSuccess>
                  <SubTree ID="Stop" _autoremap="true"/>
                  <ScriptCondition code="code != 250"/>
                </Sequence>
              </RetryUntilSuccessful>
              <!-- Once TF has the new pose, forget the obstacles that were marked from the old. -->
              <Sleep msec="500"/>
              <SubTree ID="ClearCostmaps" _autoremap="true" _skipIf="code == 252"/>
              <ScriptCondition code="code != 252"/>
            </Sequence>
            <ScriptCondition name="Wait" code="code == 251"/>
            <Sequence name="TryAgain">
              <Script code="failures += 1"/>
              <ScriptCondition code="failures &lt;= 10 &amp;&amp; follow_path_error_code != 101"/>
              <ScriptCondition code="code != 201 &amp;&amp; code != 203 &amp;&amp; code != 204"/>
              <ScriptCondition code="code != 209 &amp;&amp; code != 252"/>
              <SubTree ID="ClearCostmaps" _autoremap="true" _skipIf="code == 207"/>
              <Sleep msec="500"/>
            </Sequence>
          </Fallback>
        </Sequence>
      </RecoveryNode>
    </Sequence>
  </BehaviorTree>

  <!-- Sets `code`: 0, or the failure as a 2xx code. No answer in time is 207. -->
  <BehaviorTree ID="Plan">
    <Fallback>
      <Sequence>
        <Script code="compute_path_error_code := 0; code := 0"/>
        <Timeout msec="800">
          <SubTree ID="Request" _autoremap="true"/>
        </Timeout>
        <Script code="failures := 0"/>
      </Sequence>
      <ForceFailure>
        <Script code="code := compute_path_error_code == 0 ? 207 : compute_path_error_code;
          compute_path_error_code := code; code := code &gt;= 300 ? code - 100 : code;
          failures := code == 250 || code == 251 ? 0 : failures"/>
      </ForceFailure>
    </Fallback>
  </BehaviorTree>

  <!-- Halting FollowPath misses a path that the controller has not acknowledged yet. -->
  <BehaviorTree ID="Stop">
    <ForceSuccess>
      <CancelControl server_timeout="200"/>
    </ForceSuccess>
  </BehaviorTree>

  <BehaviorTree ID="ClearCostmaps">
    <ForceSuccess>
      <Sequence>
        <ClearEntireCostmap service_name="local_costmap/clear_entirely_local_costmap"
          server_timeout="1000"/>
        <ClearEntireCostmap service_name="global_costmap/clear_entirely_global_costmap"
          server_timeout="1000"/>
      </Sequence>
    </ForceSuccess>
  </BehaviorTree>
</root>
