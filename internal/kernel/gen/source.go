package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
)

// A source is the hand-written Go of package kernel.
type source struct {
	pkg  *types.Package
	info types.Info
}

func readSource(dir string) (*source, error) {
	names, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	var files []*ast.File
	positions := token.NewFileSet()
	for _, name := range names {
		if strings.Contains(filepath.Base(name), "_") { // tests, and files for one processor
			continue
		}
		file, err := parser.ParseFile(positions, name, nil, 0)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	// Imports stay unresolved, and their errors unread: no kernel's declaration uses one.
	s := &source{info: types.Info{Types: map[ast.Expr]types.TypeAndValue{}}}
	config := types.Config{IgnoreFuncBodies: true, Error: func(error) {}}
	s.pkg, _ = config.Check("kernel", positions, files, &s.info)
	return s, nil
}

func (s *source) twin(k kernel) *types.Signature {
	return s.pkg.Scope().Lookup(k.name + "Go").Type().(*types.Signature)
}

// value evaluates a constant expression in the package.
func (s *source) value(expression string) constant.Value {
	result, err := types.Eval(token.NewFileSet(), s.pkg, token.NoPos, expression)
	if err != nil {
		panic(err)
	}
	return result.Value
}

func (s *source) integer(expression string) int {
	n, _ := constant.Int64Val(s.value(expression))
	return int(n)
}

// series returns the elements of an array of constants.
func (s *source) series(name string) (elements []constant.Value) {
	for _, initializer := range s.info.InitOrder {
		if initializer.Lhs[0].Name() == name {
			for _, element := range initializer.Rhs.(*ast.CompositeLit).Elts {
				elements = append(elements, s.info.Types[element].Value)
			}
		}
	}
	return elements
}

// writeDispatch writes a function for each kernel that calls its active version.
// A table of functions would make every argument escape to the heap.
func writeDispatch(path, constraint string, s *source, sets []instructionSet) error {
	text := header + "//go:build " + constraint + "\n\npackage kernel\n"
	for _, k := range kernels {
		twin := s.twin(k)
		signature := strings.TrimPrefix(types.TypeString(twin, types.RelativeTo(s.pkg)), "func")
		var arguments []string
		for parameter := range twin.Params().Variables() {
			arguments = append(arguments, parameter.Name())
		}
		call := "%s(" + strings.Join(arguments, ", ") + ")\n"
		if twin.Results().Len() > 0 {
			call = "return " + call
		}
		var cases string
		for _, set := range sets {
			if set.emits(k) {
				text += "\n//go:noescape\nfunc " + set.symbol(k) + signature + "\n"
			}
			cases += "case " + set.name + ":\n" + fmt.Sprintf(call, set.symbol(k))
		}
		body := fmt.Sprintf(call, k.name+"Go")
		if cases != "" {
			body = "switch active {\n" + cases + "default:\n" + body + "}\n"
		}
		text += "\nfunc " + k.name + signature + " {\n" + body + "}\n"
	}
	formatted, err := format.Source([]byte(text))
	if err != nil {
		return err
	}
	return os.WriteFile(path, formatted, 0o644)
}
