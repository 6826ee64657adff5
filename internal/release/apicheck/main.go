// Command apicheck prints the changes between two checkouts of a module that could break a program which imports it:
//
//	apicheck OLD NEW
//
// It is apidiff with two additions. A type may move to an internal package and leave an alias, and a field must keep
// its JSON name. It is a module of its own so that its dependencies stay out of the library's.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"log"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: apicheck OLD NEW")
	}
	changes, err := incompatibleChanges(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range changes {
		fmt.Println(change)
	}
}

func incompatibleChanges(oldDir, newDir string) (changes []string, err error) {
	before, err := load(oldDir)
	if err != nil {
		return nil, err
	}
	after, err := load(newDir)
	if err != nil {
		return nil, err
	}

	for _, pair := range pairTypes(before, after) {
		// Where the old name was itself an alias of a public type, that type's own pair decides.
		if d := definition(pair.old); d != nil && (d == pair.old || isInternal(d.Pkg().Path())) {
			adopt(pair.old)
			adopt(pair.new)
		}
		changes = append(changes, jsonChanges(pair.old.Pkg().Name()+"."+pair.old.Name(), pair.old.Type(), pair.new.Type())...)
	}
	for _, change := range apidiff.ModuleChanges(before, after).Changes {
		if !change.Compatible {
			changes = append(changes, change.Message)
		}
	}
	return changes, nil
}

// load returns the packages of a module that others can import. It compiles only what they need.
func load(dir string) (*apidiff.Module, error) {
	all, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName}, "./...")
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, p := range all {
		if p.Name != "main" && !isInternal(p.PkgPath) {
			paths = append(paths, p.PkgPath)
		}
	}
	public, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes | packages.NeedModule}, paths...)
	if err != nil || len(public) == 0 || packages.PrintErrors(public) > 0 {
		return nil, errors.Join(errors.New("cannot load the packages in "+dir), err)
	}
	module := &apidiff.Module{Path: public[0].Module.Path}
	for _, p := range public {
		module.Packages = append(module.Packages, p.Types)
	}
	return module, nil
}

func isInternal(path string) bool { return strings.Contains(path+"/", "/internal/") }

// typePair is an exported type name as each checkout declares it.
type typePair struct{ old, new *types.TypeName }

func pairTypes(before, after *apidiff.Module) (pairs []typePair) {
	for _, p := range before.Packages {
		i := slices.IndexFunc(after.Packages, func(q *types.Package) bool { return q.Path() == p.Path() })
		if i < 0 {
			continue
		}
		for _, name := range p.Scope().Names() {
			var pair typePair
			pair.old, _ = p.Scope().Lookup(name).(*types.TypeName)
			pair.new, _ = after.Packages[i].Scope().Lookup(name).(*types.TypeName)
			if pair.old != nil && pair.new != nil && pair.old.Exported() {
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}

// definition returns the declaration of the defined type that a name stands for, or nil if there is none.
func definition(name *types.TypeName) *types.TypeName {
	if named, ok := types.Unalias(name.Type()).(*types.Named); ok && named.Obj().Pkg() != nil {
		return named.Obj()
	}
	return nil
}

// adopt makes an internal type look as if it were defined where its public alias is. apidiff takes types of two
// packages to differ, and would report every use of one that has moved without looking at its fields and methods.
func adopt(alias *types.TypeName) {
	if d := definition(alias); d != nil && isInternal(d.Pkg().Path()) {
		*d = *types.NewTypeName(d.Pos(), alias.Pkg(), alias.Name(), d.Type())
	}
}

// jsonChanges lists the fields of a struct whose JSON names have changed. apidiff ignores tags.
func jsonChanges(name string, before, after types.Type) (changes []string) {
	names := jsonNames(after)
	for field, was := range jsonNames(before) {
		if is, ok := names[field]; ok && is != was && was != "-" {
			changes = append(changes, fmt.Sprintf("%s.%s: JSON name changed from %s to %s", name, field, was, is))
		}
	}
	slices.Sort(changes)
	return changes
}

// jsonNames returns the JSON name of each exported field of a struct, promoted ones too.
func jsonNames(t types.Type) map[string]string {
	names := map[string]string{}
	fields, ok := t.Underlying().(*types.Struct)
	for i := 0; ok && i < fields.NumFields(); i++ {
		field := fields.Field(i)
		name, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
		if field.Embedded() && name == "" {
			promoted := jsonNames(field.Type())
			maps.Copy(promoted, names)
			names = promoted
		}
		if field.Exported() {
			names[field.Name()] = cmp.Or(name, field.Name())
		}
	}
	return names
}
