# True effects, most of them nil, to measure with noise and then correct:
#   ebb sample examples/effects.yaml -n 5000 -o true.csv
#   ebb noise true.csv --sigma 1 -o measured.csv
#   ebb denoise measured.csv --sigma 1 -o corrected.csv
kind: mixture
means: [[0], [2]]
variances: [0, 1]
weights: [0.9, 0.1]
