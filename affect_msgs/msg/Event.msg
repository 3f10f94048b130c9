# Something that has just changed about a person. It has the content of the JSON on ~/events.
# For each id, ARRIVED and LEFT alternate, and all other events lie between them.

string ARRIVED="arrived"
string RECOGNISED="recognised"
string ATTENDING="attending"
string LOOKED_AWAY="looked_away"
string EMOTION="emotion"
string MOOD="mood"
string LEFT="left"

# Of the image that showed the change.
std_msgs/Header header

# One of the constants above.
string event

# As in Person.
string id
string name

# Only for EMOTION: the new category, one of Person's constants.
string emotion
float64 confidence

# Only for MOOD: the new level, one of Mood's constants, and the averages behind it.
string mood
float64 valence
float64 arousal
