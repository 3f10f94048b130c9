# The probability of each category. They sum to 1.

float64 neutral
float64 happy
float64 sad
float64 surprise
float64 fear
float64 disgust
float64 anger
float64 contempt
