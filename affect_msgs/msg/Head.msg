# The head's pose in degrees. Yaw and pitch are measured from the line of sight to the camera.
# ~/focus has the same pose as a quaternion.

float64 yaw    # positive when the nose points to the image's right
float64 pitch  # positive when the nose points up
float64 roll   # positive when the head leans clockwise in the image
