# A positive rate that reverts to 1, and starts from a mixture of two gamma laws.
#   ebb sample examples/cir.yaml -n 10000 --time 0.5 -o rates.csv
kind: cir
speed: 1
mean: 1
volatility: 0.7
rates: [1.5, 10]
weights: [0.5, 0.5]
horizon: 1
