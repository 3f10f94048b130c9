<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>affect_node</name>
  <version>0.4.0</version>
  <description>
    Publishes how people seem to feel (emotion, valence and arousal) from their faces and bodies,
    and retrains itself on the robot. The code is Apache-2.0. The shipped weights inherit the
    research-only terms of their training data: see the model cards in affect_node/weights.
  </description>
  <maintainer email="maintainers@affect-node.example">affect_node maintainers</maintainer>
  <license file="LICENSE">Apache-2.0</license>
  <license>Research use only (the weights in affect_node/weights)</license>

  <!-- Only apt keys. The Python libraries are in setup.py, and go into a venv: see docs/robot.md. -->
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>python3-venv</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <!-- affect_msgs is optional, and rosdep finds it only through a link: see docs/robot.md. -->
  <!-- hri_msgs is optional, and not released for every distribution: see docs/ros4hri.md. -->

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
