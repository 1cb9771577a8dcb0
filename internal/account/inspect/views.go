package inspect

import (
	"fmt"

	"histmig/internal/migration"
)

// BrokenView is a view that an applied migration of the binary made, and that is gone or was edited since.
type BrokenView struct {
	migration.ViewDefinition
	Gone bool
}

// BrokenViews returns those of a version's views that the look did not find as their migrations made them.
func (s *State) BrokenViews(at migration.Versions) []BrokenView {
	var broken []BrokenView
	for _, view := range s.Migrations.Views(at, s.Schema) {
		live, exists := s.Relations[view.Name]
		if !exists || migration.IsMarked(live.Comment) && view.Differs(s.Views[view.Name]) {
			broken = append(broken, BrokenView{view, !exists})
		}
	}
	return broken
}

// ViewError says what is wrong with a view.
func (s *State) ViewError(view BrokenView) error {
	name := s.Schema.Object(view.Name)
	if view.Gone {
		return fmt.Errorf("the view %s is gone, or role %s cannot see it\nUse a role from: histmig grants\n"+
			"To create it again: %s", name, s.Role, s.Suggest("up"))
	}
	return fmt.Errorf("the view %s is not as its migration made it, so it may count other things\nTo put it back: %s\n"+
		"To keep the change, put it in a local migration", name, s.Suggest("up"))
}
