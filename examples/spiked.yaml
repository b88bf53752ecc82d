# ebb sample examples/spiked.yaml -n 96 -o spins.npy
kind: spiked
size: 1000 # a random spike in random noise; for your own, observed: X.npy
seed: 1
beta: 2
