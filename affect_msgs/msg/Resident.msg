string name

# True from their RECOGNISED event to their LEFT event.
bool in_view

# Their id in People. Empty unless they are in view.
string id

# False unless they are in view.
bool attending

# One of Mood's constants, as it was when they were last seen. Empty if they have not been seen.
string mood

# The stamp of the last image that showed them. Zero if none has since the node was configured.
builtin_interfaces/Time last_seen
