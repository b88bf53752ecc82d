package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/ebb-sampler/ebb/pkg/client"
	"github.com/ebb-sampler/ebb/pkg/diffusion"
	"github.com/ebb-sampler/ebb/pkg/solver"
)

// helpVariables returns the values of ${name} in the flags' tags.
func helpVariables() kong.Vars {
	return kong.Vars{
		"keep":      client.DefaultKeep.String(),
		"solvers":   strings.Join(solver.Names(), ", "),
		"grids":     strings.Join(solver.Grids(), ", "),
		"processes": strings.Join(diffusion.Processes(), ", "),
	}
}

// helpAll is the flag that describes every flag.
type helpAll bool

// BeforeReset is called by the parser.
func (helpAll) BeforeReset(ctx *kong.Context) error {
	err := ctx.PrintUsage(false)
	ctx.Exit(0)
	return err
}

// printHelp describes the flags that a command's tag "common" lists, and only names the others,
// by their groups. Under --help-all those are described too.
func printHelp(o kong.HelpOptions, ctx *kong.Context) error {
	node := ctx.Selected()
	if node == nil || !node.Tag.Has("common") {
		return kong.DefaultHelpPrinter(o, ctx)
	}
	common, rest := splitFlags(node.Flags, strings.Fields(node.Tag.Get("common")))
	defer func(parsed []*kong.Flag) { node.Flags = parsed }(node.Flags)
	if slices.ContainsFunc(ctx.Path, func(p *kong.Path) bool { return p.Flag != nil && p.Flag.Name == "help-all" }) {
		node.Flags = slices.Concat(common, rest)
		return kong.DefaultHelpPrinter(o, ctx)
	}
	node.Flags = common
	if err := kong.DefaultHelpPrinter(o, ctx); err != nil {
		return err
	}
	_, err := fmt.Fprintf(ctx.Stdout, "\nMore flags, which \"%s --help-all\" describes:%s\n", node.FullPath(), nameByGroup(rest))
	return err
}

// splitFlags returns the named flags in that order and in no group, and the others each in a group.
func splitFlags(flags []*kong.Flag, names []string) (named, others []*kong.Flag) {
	named = make([]*kong.Flag, len(names))
	for _, flag := range flags {
		if i := slices.Index(names, flag.Name); i >= 0 {
			flag.Group, named[i] = nil, flag
		} else {
			flag.Group = cmp.Or(flag.Group, &kong.Group{Key: "Other", Title: "Other"})
			others = append(others, flag)
		}
	}
	// A group's flags come together, where its first one stood.
	groups := map[string]int{}
	for i, flag := range slices.Backward(others) {
		groups[flag.Group.Key] = i
	}
	slices.SortStableFunc(others, func(a, b *kong.Flag) int { return groups[a.Group.Key] - groups[b.Group.Key] })
	return named, others
}

// nameByGroup returns a newline and a paragraph for each run of flags of one group.
func nameByGroup(flags []*kong.Flag) string {
	const indent, width = 18, 80
	var text strings.Builder
	column := 0
	for i, flag := range flags {
		title := ""
		if i == 0 || flag.Group.Key != flags[i-1].Group.Key {
			title = flag.Group.Title
		}
		word := " --" + flag.Name
		if column += len(word); title != "" || column > width {
			fmt.Fprintf(&text, "\n  %-*s", indent-2, title)
			column = indent + len(word)
		}
		text.WriteString(word)
	}
	return text.String()
}
