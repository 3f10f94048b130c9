# The latest reading of the face alone, unsmoothed.

string emotion        # one of Person's constants
float64 confidence    # 0 to 1
float64 valence       # -1 to 1
float64 arousal       # -1 to 1
float64 disagreement  # between the ensemble's branches; 0 if they all agree
