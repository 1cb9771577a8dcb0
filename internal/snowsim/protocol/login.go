package protocol

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"histmig/internal/snowsim/params"
)

type loginRequest struct {
	Account       string                     `json:"ACCOUNT_NAME"`
	Name          string                     `json:"LOGIN_NAME"`
	Authenticator string                     `json:"AUTHENTICATOR"`
	Password      string                     `json:"PASSWORD"`
	Token         string                     `json:"TOKEN"`
	Provider      string                     `json:"PROVIDER"`
	ProofKey      string                     `json:"PROOF_KEY"`
	RedirectPort  string                     `json:"BROWSER_MODE_REDIRECT_PORT"`
	Parameters    map[string]json.RawMessage `json:"SESSION_PARAMETERS"`
}

type loginData struct {
	Token         string      `json:"token"`
	TokenSeconds  int         `json:"validityInSeconds"`
	MasterToken   string      `json:"masterToken"`
	MasterSeconds int         `json:"masterValidityInSeconds"`
	SessionID     int64       `json:"sessionId"`
	UserName      string      `json:"displayUserName"`
	ServerVersion string      `json:"serverVersion"`
	Parameters    []parameter `json:"parameters"`
	SessionInfo   sessionInfo `json:"sessionInfo"`
}

type sessionInfo struct {
	Database  *string `json:"databaseName"`
	Schema    *string `json:"schemaName"`
	Warehouse *string `json:"warehouseName"`
	Role      *string `json:"roleName"`
}

type parameter struct {
	Name  string          `json:"name"`
	Value json.RawMessage `json:"value"`
}

func (c *call) loginRequest() (loginRequest, error) {
	var body struct {
		Data loginRequest `json:"data"`
	}
	err := json.Unmarshal(c.body, &body)
	body.Data.Authenticator = strings.ToUpper(cmp.Or(body.Data.Authenticator, "SNOWFLAKE"))
	return body.Data, err
}

func (s *Server) login(c *call) reply {
	request, err := c.loginRequest()
	if err != nil {
		return malformed()
	}
	query := c.URL.Query()
	login := Login{
		Role: query.Get("roleName"), Warehouse: query.Get("warehouse"),
		Database: query.Get("databaseName"), Schema: query.Get("schemaName"),
		Parameters: request.settings(),
	}
	login.Validate = strings.EqualFold(lookUp(login.Parameters, "CLIENT_VALIDATE_DEFAULT_PARAMETERS"), "true")
	c.entry.update(func(r *Request) {
		r.User, r.Role, r.Warehouse = request.Name, login.Role, login.Warehouse
		r.Authenticator, r.Parameters = request.Authenticator, slices.Clone(login.Parameters)
	})
	login.User, err = s.authenticate(request)
	if err != nil {
		return refusal(err)
	}
	return s.connect(c, login)
}

func (s *Server) connect(c *call, login Login) reply {
	backend, err := s.options.Connect(login)
	if err != nil {
		return refusal(err)
	}
	info := backend.Info()
	sess, token, err := s.open(backend)
	if err != nil {
		backend.Close()
		return refusal(err)
	}
	c.entry.update(func(r *Request) {
		r.Session, r.User, r.Role, r.Warehouse = sess.id, info.User, info.Role, info.Warehouse
	})
	return success(loginData{
		Token: token, TokenSeconds: tokenSeconds, MasterToken: sess.master, MasterSeconds: masterSeconds,
		SessionID: sess.id, UserName: info.User, ServerVersion: "0.0.0",
		Parameters:  driverParameters(info.Parameters),
		SessionInfo: sessionInfo{orNull(info.Database), orNull(info.Schema), orNull(info.Warehouse), orNull(info.Role)},
	})
}

// settings returns the session parameters as text. Drivers send strings, numbers and Booleans.
func (r loginRequest) settings() []params.Setting {
	var settings []params.Setting
	for _, name := range slices.Sorted(maps.Keys(r.Parameters)) {
		value := string(r.Parameters[name])
		if value == "null" {
			continue
		}
		_ = json.Unmarshal(r.Parameters[name], &value) // what is not a string stays as it was written
		settings = append(settings, params.Setting{Name: strings.ToUpper(name), Value: value})
	}
	return settings
}

// driverParameters returns, typed, the parameters that Snowflake tells a driver of. The others must stay out:
// gosnowflake sends all that it was told back at its next login.
func driverParameters(settings []params.Setting) []parameter {
	told := []parameter{}
	for _, s := range settings {
		if s.Name != params.Timezone && s.Name != params.Autocommit &&
			!strings.HasPrefix(s.Name, "CLIENT_") && !strings.HasSuffix(s.Name, "_OUTPUT_FORMAT") {
			continue
		}
		value, _ := json.Marshal(s.Value)
		if n, err := strconv.ParseInt(s.Value, 10, 64); err == nil && params.TypeOf(s.Name) == params.Number {
			value = strconv.AppendInt(nil, n, 10)
		} else if params.TypeOf(s.Name) == params.Boolean {
			value = strconv.AppendBool(nil, strings.EqualFold(s.Value, "true"))
		}
		told = append(told, parameter{s.Name, value})
	}
	return told
}

func lookUp(settings []params.Setting, name string) string {
	for _, s := range settings {
		if s.Name == name {
			return s.Value
		}
	}
	return ""
}

func orNull(name string) *string {
	if name == "" {
		return nil
	}
	return &name
}
