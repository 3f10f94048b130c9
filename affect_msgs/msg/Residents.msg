# Every resident who has not opted out, in order of name, as this node's camera knows them.
# The topic is latched, so a behaviour that starts late learns who is there.

# Of the latest image. Zero before the first.
std_msgs/Header header

Resident[] residents
