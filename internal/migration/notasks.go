package migration

import "slices"

// WithoutTasks returns the steps less each statement that creates or alters a task, for a schema that copies nothing.
func WithoutTasks(steps []Step) []Step {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].Statements = slices.DeleteFunc(slices.Clone(steps[i].Statements), Statement.needsTask)
	}
	return steps
}

func (s Statement) needsTask() bool {
	e := s.effect()
	c := cursor{s.SQL}
	return e.verb == create && e.kind == Task || c.at("ALTER", "TASK") || c.at("EXECUTE", "TASK")
}
