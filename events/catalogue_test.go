package events_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/events"
)

const (
	manual = "../docs/events.md"
	marker = "<!-- The rest is written by `go test ./events -update`. -->\n"
)

// source returns the comment of each type in the package, and the names of the types that are events.
func source(t *testing.T) (comments map[string]string, eventTypes []string) {
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	comments = map[string]string{}
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments)
		require.NoError(t, err)
		for _, declaration := range file.Decls {
			switch d := declaration.(type) {
			case *ast.GenDecl:
				if spec, isType := d.Specs[0].(*ast.TypeSpec); isType {
					comments[spec.Name.Name] = strings.Join(strings.Fields(d.Doc.Text()), " ")
				}
			case *ast.FuncDecl:
				if d.Name.Name == "Type" {
					eventTypes = append(eventTypes, d.Recv.List[0].Type.(*ast.StarExpr).X.(*ast.Ident).Name)
				}
			}
		}
	}
	return comments, eventTypes
}

// members lists the JSON members of a struct, and adds those of the objects within it to nested.
func members(of reflect.Type, nested *[]reflect.Type) string {
	var listed []string
	for _, field := range reflect.VisibleFields(of) {
		if field.Anonymous {
			continue
		}
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if options != "" {
			name += "?"
		}
		inner, many := field.Type, ""
		if inner.Kind() == reflect.Slice {
			many = "list of "
		}
		if inner.Kind() == reflect.Pointer || inner.Kind() == reflect.Slice {
			inner = inner.Elem()
		}
		if name = "`" + name + "`"; inner.Kind() == reflect.Struct {
			if name += " (" + many + inner.Name() + ")"; !slices.Contains(*nested, inner) {
				*nested = append(*nested, inner)
			}
		}
		listed = append(listed, name)
	}
	return strings.Join(listed, ", ")
}

func TestTheManualListsEveryEventAsTheCodeHasIt(t *testing.T) {
	comments, eventTypes := source(t)
	var (
		catalogued []string
		nested     []reflect.Type
		page       strings.Builder
	)
	page.WriteString("\n## Types\n\n| Type | Version | Meaning | Data |\n| --- | --- | --- | --- |\n")
	for _, definition := range events.Catalogue() {
		of := reflect.TypeOf(definition.New()).Elem()
		catalogued = append(catalogued, of.Name())
		fmt.Fprintf(&page, "| `%s` | %d | %s | %s |\n", definition.New().Type(), definition.Schema(), comments[of.Name()], members(of, &nested))
	}
	require.ElementsMatch(t, eventTypes, catalogued, "every event type belongs in Catalogue")
	page.WriteString("\n## Objects within events\n\n| Object | Members |\n| --- | --- |\n")
	for i := 0; i < len(nested); i++ {
		fmt.Fprintf(&page, "| %s | %s |\n", nested[i].Name(), members(nested[i], &nested))
	}

	stored, err := os.ReadFile(manual)
	require.NoError(t, err)
	introduction, rest, _ := strings.Cut(string(stored), marker)
	if *update {
		require.NoError(t, os.WriteFile(manual, []byte(introduction+marker+page.String()), 0o644))
	} else {
		require.Equal(t, page.String(), rest, howToUpdate)
	}
}
