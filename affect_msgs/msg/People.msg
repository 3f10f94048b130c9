# All that is known about one frame. It has the content of the JSON record on ~/people.

# The image's.
std_msgs/Header header

# The image's size in pixels.
uint32 width
uint32 height

# The learned version in use. 0 is the factory model.
uint32 model_version

# The id of the person in focus. Empty if there is none.
string focus

# How many people are in view and not reported, because they were not recognised.
uint32 withheld

Person[] people

# Empty unless the parameter body.interactions is true.
Interaction[] interactions
