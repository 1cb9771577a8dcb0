package task

import (
	"context"
	"fmt"
	"strings"

	"histmig/internal/settings"
	"histmig/internal/snowflake"
	"histmig/internal/snowflake/sqltext"
)

// UnsendableError means that an integration would deliver no message.
type UnsendableError struct{ error }

// CheckIntegration fails with an UnsendableError for what can be seen without sending a message, which a healthy
// archive must not do.
func CheckIntegration(ctx context.Context, s snowflake.Reader, name, role sqltext.Ident) error {
	if err := settings.CheckNotify(name); err != nil {
		return UnsendableError{err}
	}
	var disabled, queue, unaddressed bool
	err := s.Show(ctx, "DESCRIBE NOTIFICATION INTEGRATION "+name.String(), func(r snowflake.Record) error {
		switch value := r.Text("property_value"); r.Text("property") {
		case "ENABLED":
			disabled = strings.EqualFold(value, "false")
		case "NOTIFICATION_PROVIDER":
			queue = true
		case "DEFAULT_RECIPIENTS":
			unaddressed = !strings.Contains(value, "@")
		}
		return nil
	})
	const alter = "\nAsk an administrator to run: ALTER NOTIFICATION INTEGRATION %[1]s SET "
	switch {
	case snowflake.IsHidden(err):
		err = fmt.Errorf("the integration %s does not exist, or role %s may not use it\n"+
			"Check --notify, or ask an administrator to run: GRANT USAGE ON INTEGRATION %[1]s TO ROLE %[2]s;",
			name, role)
	case err != nil:
		return fmt.Errorf("cannot look at the integration %s: %w", name, err)
	case queue:
		err = fmt.Errorf("the integration %s is a cloud queue, and --notify takes email or a webhook\n"+
			"Give a queue to --error-integration", name)
	case disabled:
		err = fmt.Errorf("the integration %s is disabled, so no message would arrive"+alter+"ENABLED = TRUE;", name)
	case unaddressed:
		err = fmt.Errorf("the integration %s has no DEFAULT_RECIPIENTS, so no message would "+
			"arrive"+alter+"DEFAULT_RECIPIENTS = ('ADDRESS');", name)
	default:
		return nil
	}
	return UnsendableError{err}
}
