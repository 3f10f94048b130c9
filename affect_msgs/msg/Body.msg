# What the body's movement shows. The labels are those of the body model in use, or "uncertain".

string affect
float64 affect_confidence  # 0 to 1
string action
float64 action_confidence  # 0 to 1

# From movement alone, -1 to 1. The flag is false for someone who is still.
bool has_arousal
float64 arousal
