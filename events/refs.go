package events

import "slices"

// Refs returns the content that an event points to.
func Refs(data Data) []Ref {
	var refs []Ref
	switch e := data.(type) {
	case *TurnOpened:
		refs = []Ref{e.Title}
	case *CallSubmitted:
		refs = []Ref{e.Args, e.Summary}
	case *CallAssessed:
		refs = []Ref{e.Assessment}
	case *CallFileAdded:
		refs = append([]Ref{e.Entry}, e.Chunks...)
	case *CallDecided:
		refs = []Ref{e.Note, e.Person}
	case *CallSettled:
		if e.Report != nil {
			refs = []Ref{e.Report.Result}
		}
	case *CallResolved:
		refs = []Ref{e.Report.Result}
	case *KeyCreated:
		refs = []Ref{e.Name}
	case *DeviceRegistered:
		refs = []Ref{e.Profile}
	}
	return slices.DeleteFunc(refs, Ref.IsZero)
}
