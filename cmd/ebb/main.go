// Ebb draws samples by running a diffusion backwards.
package main

import (
	"github.com/ebb-sampler/ebb/internal/cli"
	"github.com/ebb-sampler/ebb/internal/command"
)

func main() { command.Main(cli.Run) }
