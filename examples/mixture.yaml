# Two unequal clusters in the plane.
#   ebb sample examples/mixture.yaml -n 10000 -o clean.csv
kind: mixture
means: [[-1, 0], [1, 0]]
variances: [0.01, 0.04]
weights: [0.3, 0.7]
