<?xml version="1.0" encoding="UTF-8"?>
<!--
  All that the node may do under SROS2. Change `ns`, `image` and `camera_info` to match your robot,
  and add an enclave for each other node: whoever may subscribe to ~/people or ~/typed/* learns how
  people seem to feel, and whoever may publish or call ~/teach changes the model.
  docs/robot.md has the commands.
-->
<policy version="0.2.0">
  <enclaves>
    <enclave path="/affect">
      <profiles>
        <profile ns="/" node="affect">
          <topics subscribe="ALLOW">
            <topic>image</topic>
            <topic>image/compressed</topic>
            <topic>camera_info</topic>
            <topic>body_tracking_data</topic>
            <topic>~/teach</topic>
            <topic>~/exclude</topic>
            <topic>~/remember</topic>
            <topic>~/forget</topic>
            <topic>/clock</topic>
          </topics>
          <topics publish="ALLOW">
            <topic>~/emotion</topic>
            <topic>~/valence</topic>
            <topic>~/arousal</topic>
            <topic>~/people</topic>
            <topic>~/focus</topic>
            <topic>~/events</topic>
            <topic>~/typed/people</topic>
            <topic>~/typed/events</topic>
            <topic>~/typed/residents</topic>
            <topic>~/learning</topic>
            <topic>~/debug_image</topic>
            <topic>~/skeletons</topic>
            <topic>~/transition_event</topic>
            <topic>/diagnostics</topic>
            <topic>/parameter_events</topic>
            <topic>/rosout</topic>
          </topics>
          <!-- ROS4HRI; remove these three if you do not use it. -->
          <topics publish="ALLOW" subscribe="ALLOW">
            <topic>/humans/faces/*</topic>
            <topic>/humans/bodies/*</topic>
          </topics>
          <topics subscribe="ALLOW">
            <topic>/humans/persons/*</topic>
          </topics>
          <topics publish="ALLOW">
            <topic>/humans/candidate_matches</topic>
            <topic>/tf</topic>
          </topics>
          <services reply="ALLOW">
            <service>~/remember</service>
            <service>~/teach</service>
            <service>~/exclude</service>
            <service>~/forget</service>
            <service>~/retrain</service>
            <service>~/rollback</service>
            <service>~/erase</service>
            <service>~/change_state</service>
            <service>~/get_state</service>
            <service>~/get_available_states</service>
            <service>~/get_available_transitions</service>
            <service>~/get_transition_graph</service>
            <service>~/describe_parameters</service>
            <service>~/get_parameters</service>
            <service>~/get_parameter_types</service>
            <service>~/list_parameters</service>
            <service>~/set_parameters</service>
            <service>~/set_parameters_atomically</service>
            <service>~/get_type_description</service>
          </services>
        </profile>
      </profiles>
    </enclave>
  </enclaves>
</policy>
