# One person in one frame. Where a has_ flag is false, the field after it means nothing.

# The categories, for every field named emotion and for Teach.
string NEUTRAL="neutral"
string HAPPY="happy"
string SAD="sad"
string SURPRISE="surprise"
string FEAR="fear"
string DISGUST="disgust"
string ANGER="anger"
string CONTEMPT="contempt"
# No category is likely enough. It cannot be taught.
string UNCERTAIN="uncertain"

# Names a track. Ids mean nothing across runs or cameras.
string id

# A resident's name. Empty for a stranger, and until the match is sure.
string name

# The face's left, top, width and height, in pixels.
int32[4] box

# The estimate, fused from face and body and smoothed over time.
string emotion
float64 confidence  # 0 to 1
float64 valence     # -1 (unpleasant) to 1 (pleasant)
float64 arousal     # -1 (calm) to 1 (excited)
Probabilities probabilities

# False while the face is hidden or too small.
bool has_face
Face face

# False without a pose.
bool has_body
Body body

# False for a profile or a hidden face.
bool has_head
Head head

# The point between the eyes, in metres in the image's optical frame.
bool has_position
geometry_msgs/Point position

bool speaking
bool eyes_closed

# The face has shown no sign of life for some seconds.
bool is_picture

# 0 to 1, for facing the camera with open eyes.
float64 attention

Mood mood
