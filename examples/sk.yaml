# ebb sample examples/sk.yaml -n 512 -o spins.npy
kind: sk
size: 1000 # random couplings; for your own, couplings: A.npy
seed: 1
beta: 0.45
