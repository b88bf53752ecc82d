# A share between 0 and 1, which starts from a tilted Beta(2, 3).
#   ebb sample examples/jacobi.yaml -n 10000 -o shares.csv
kind: jacobi
a: 2
b: 3
speed: 1
tilt: 2
horizon: 1
