//go:build cgo

package engine

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"histmig/internal/snowsim/access"
	"histmig/internal/snowsim/dialect"
	"histmig/internal/snowsim/dialect/translate"
	"histmig/internal/snowsim/params"
	"histmig/internal/snowsim/result"
)

const (
	createOutbox = `BEGIN
  CREATE SCHEMA SNOWSIM.OUTBOX;
  CREATE TABLE SNOWSIM.OUTBOX.NOTIFICATIONS (SENT_AT TIMESTAMP_LTZ, INTEGRATION VARCHAR, MESSAGE VARCHAR);
END`
	addToOutbox = `INSERT INTO SNOWSIM.OUTBOX.NOTIFICATIONS SELECT CURRENT_TIMESTAMP(), :integration, :message`
)

// integrationProperties gives the properties of each TYPE of notification integration, besides ENABLED and COMMENT.
var integrationProperties = map[string][]string{
	"EMAIL":   {"ALLOWED_RECIPIENTS", "DEFAULT_RECIPIENTS", "DEFAULT_SUBJECT"},
	"WEBHOOK": {"WEBHOOK_URL", "WEBHOOK_BODY_TEMPLATE", "WEBHOOK_HEADERS"},
	"QUEUE": {"DIRECTION", "NOTIFICATION_PROVIDER", "AWS_SNS_TOPIC_ARN", "AWS_SNS_ROLE_ARN", "GCP_PUBSUB_TOPIC_NAME",
		"AZURE_EVENT_GRID_TOPIC_ENDPOINT", "AZURE_TENANT_ID"},
}

func (e *entry) setIntegration(properties []dialect.Property) error {
	e.properties = slices.Concat(e.properties, properties)
	e.subtype, e.comment = strings.ToUpper(e.property("TYPE")), e.property("COMMENT")
	own, known := integrationProperties[e.subtype]
	if !known {
		return compileError(2029, "42601", "Missing option(s): TYPE, which must be QUEUE, EMAIL or WEBHOOK")
	}
	for _, p := range properties {
		if !slices.Contains(own, p.Name) && !slices.Contains([]string{"TYPE", "ENABLED", "COMMENT"}, p.Name) {
			return invalidProperty(p.Name, e.Kind)
		}
	}
	return nil
}

// property returns the value that was set last. A list has commas between its items.
func (e *entry) property(name string) string {
	for _, p := range slices.Backward(e.properties) {
		if p.Name == name {
			var items []string
			for _, item := range p.List {
				items = append(items, item.Value)
			}
			return p.Value + strings.Join(items, ",")
		}
	}
	return ""
}

func (e *entry) enabled() string {
	return either(strings.EqualFold(e.property("ENABLED"), "FALSE"), "false", "true")
}

func (x *execution) describeIntegration(named dialect.Object) (*result.Result, error) {
	e, err := x.find(named)
	if err != nil {
		return nil, err
	}
	return listing[string]{
		text("property", func(name string) string { return name }),
		text("property_type", func(name string) string {
			return either(name == "ENABLED", "Boolean",
				either(strings.HasSuffix(name, "_RECIPIENTS"), "List", "String"))
		}),
		text("property_value",
			func(name string) string { return either(name == "ENABLED", e.enabled(), e.property(name)) }),
		constant[string]("property_default", ""),
	}.show(slices.Concat([]string{"ENABLED"}, integrationProperties[e.subtype], []string{"COMMENT"})), nil
}

var placeholder = regexp.MustCompile(`SNOWFLAKE_WEBHOOK_(SECRET|MESSAGE)`)

// notificationFunction returns a function of one text in SNOWFLAKE.NOTIFICATION, or nil.
func notificationFunction(name string) func([]string) (string, error) {
	quoted := func(text string) string {
		encoded, _ := json.Marshal(text) // a string always can be
		return string(encoded)
	}
	switch name {
	case "SNOWFLAKE.NOTIFICATION.TEXT_PLAIN":
		return func(args []string) (string, error) { return `{"text/plain":` + quoted(args[0]) + `}`, nil }
	case "SNOWFLAKE.NOTIFICATION.INTEGRATION":
		return func(args []string) (string, error) { return `{` + quoted(args[0]) + `:{}}`, nil }
	case "SNOWFLAKE.NOTIFICATION.SANITIZE_WEBHOOK_CONTENT":
		return func(args []string) (string, error) { return placeholder.ReplaceAllString(args[0], "REDACTED"), nil }
	}
	return nil
}

type emailOptions struct {
	To []string `json:"toAddress"`
}

// notify takes one message and one integration, and not the arrays that Snowflake takes too.
func (x *execution) notify(s *dialect.Notify) (*result.Result, error) {
	if err := translate.CheckArguments(s.Call, 2, 2); err != nil {
		return nil, err
	}
	args, err := x.evaluate(x.env(), s.Call.Args...)
	if err != nil {
		return nil, err
	}
	var contents map[string]string
	var integrations map[string]emailOptions
	_ = json.Unmarshal([]byte(args[0].Value.Text), &contents) // what does not parse is refused below, as empty
	message := cmp.Or(contents["text/plain"], contents["text/html"], contents["application/json"])
	if len(contents) != 1 || message == "" {
		return nil, params.InvalidValue("message", args[0].Value.Text)
	}
	if json.Unmarshal([]byte(args[1].Value.Text), &integrations) != nil || len(integrations) != 1 {
		return nil, params.InvalidValue("integration_configuration", args[1].Value.Text)
	}
	for name, options := range integrations {
		err = x.send(access.Integration(storedName(name, parseOptions(x.settings))), options, message)
	}
	if err != nil {
		return nil, err
	}
	return &result.Result{Kind: result.Select, Columns: resultColumns(textColumns(s.Call.Name)),
		Rows: [][]result.Value{{result.String("Enqueued notifications")}}}, nil
}

func (x *execution) send(integration access.Object, options emailOptions, message string) error {
	if !x.mayUse(x.role, integration) {
		return notFound(integration)
	}
	if fault := x.catalog.get(integration).refusal(options, message); fault != "" {
		return result.Errorf(394209, "22023", "Cannot send with integration '%s': %s.", integration, fault)
	}
	system := x.housekeeping(x.ctx)
	defer system.session.Close()
	system.variables = map[string]translate.Constant{"INTEGRATION": *textConstant(integration.Name),
		"MESSAGE": *textConstant(message)}
	insert, err := dialect.Parse(addToOutbox, dialect.Options{})
	if err == nil {
		_, err = system.execute(insert)
	}
	return err
}

// refusal says why an integration cannot deliver a message. It is empty if it can.
func (e *entry) refusal(options emailOptions, message string) string {
	split := func(name string) []string {
		return strings.FieldsFunc(e.property(name), func(c rune) bool { return c == ',' })
	}
	to, allowed, template := options.To, split("ALLOWED_RECIPIENTS"), e.property("WEBHOOK_BODY_TEMPLATE")
	if to == nil {
		to = split("DEFAULT_RECIPIENTS")
	}
	switch {
	case e.enabled() == "false":
		return "it is not enabled"
	case e.subtype == "EMAIL" && len(to) == 0:
		return "there is neither a toAddress nor DEFAULT_RECIPIENTS"
	case len(allowed) > 0 &&
		slices.ContainsFunc(to, func(address string) bool { return !slices.Contains(allowed, address) }):
		return "a recipient is not among its ALLOWED_RECIPIENTS"
	case json.Valid([]byte(template)) &&
		!json.Valid([]byte(strings.ReplaceAll(template, "SNOWFLAKE_WEBHOOK_MESSAGE", message))):
		// Snowflake would enqueue it, and the webhook refuse it
		return "the message breaks the JSON of its WEBHOOK_BODY_TEMPLATE"
	}
	return ""
}
