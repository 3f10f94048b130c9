# What two people are doing together.

string[2] ids
string label        # of the interaction model in use, such as "shaking_hands"
float64 confidence  # 0 to 1
