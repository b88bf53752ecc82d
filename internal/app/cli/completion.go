package cli

import "fmt"

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) Help() string {
	return `Examples, each for the shell's start-up file:

  eval "$(ebb completion bash)"
  eval "$(ebb completion zsh)"
  ebb completion fish | source`
}

// Each script runs ebb with COMP_LINE set, which makes it print the candidates.
// Where it has none, the shell offers files.
const completeWithEbb = "complete -o default -C ebb ebb"

var completionScripts = map[string]string{
	"bash": completeWithEbb,
	"zsh":  "(( $+functions[compdef] )) || { autoload -U compinit && compinit }\nautoload -U bashcompinit && bashcompinit\n" + completeWithEbb,
	"fish": `complete -c ebb -a '(env COMP_LINE=(commandline -cp) ebb)'`,
}

func (s *completionCommand) Run(c *console) error {
	_, err := fmt.Fprintln(c.stdout, completionScripts[s.Shell])
	return err
}
