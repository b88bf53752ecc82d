// Ebb draws samples by running a diffusion backwards.
package main

import (
	"github.com/ebb-sampler/ebb/internal/app/cli"
	"github.com/ebb-sampler/ebb/internal/app/command"
)

func main() { command.Main(cli.Run) }
