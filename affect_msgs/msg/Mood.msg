# Valence and arousal, averaged over about the last minute.

# The levels that Event and Resident report. The parameters mood.low and mood.high divide them.
string LOW="low"
string NEUTRAL="neutral"
string HIGH="high"

float64 valence  # -1 to 1
float64 arousal  # -1 to 1
