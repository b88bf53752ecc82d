# Two correlated prices, which start from one of two log-normal laws.
#   ebb sample examples/gbm.yaml -n 10000 -o prices.csv
kind: gbm
growth: [0.1, -0.05]
covariance: [[0.2, 0.1], [0.1, 0.3]]
log_means: [[0, 0], [1, -0.5]]
log_covariances:
  - [[0.05, 0], [0, 0.1]]
  - [[0.1, -0.04], [-0.04, 0.05]]
weights: [0.4, 0.6]
horizon: 1
