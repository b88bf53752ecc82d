package kernel

// Every 64-bit Arm processor that Go runs on has NEON.
func supported() []path { return []path{neon, plain} }
