package cli

import (
	"slices"

	"histmig/internal/account/grant"
	"histmig/internal/account/run"
	"histmig/internal/command/export"
	"histmig/internal/snowflake/rsakey"
	"histmig/internal/snowflake/sqltext"
	"histmig/internal/userfile"
)

func grantsCommand() command {
	return command{
		name: "grants", group: groupSetUp,
		summary: "print an administrator's set-up script, without connecting",
		description: `histmig grants --database AUDIT --schema HISTORY --warehouse ARCHIVE_WH --public-key-file ci.pub
histmig grants --oidc-subject repo:OWNER@ID/REPO@ID:environment:prod --oidc-audience https://ORG-ACCOUNT.snowflakecomputing.com
histmig grants --with security,cost --auditor-role OUTSIDE_AUDIT

It makes a role that deploys, a read-only role for previews and checks, a service user, and any missing warehouse.
It grants what up needs with the same --with, --without, --dir, --notify and task settings.

To find GitHub's two ids, run: gh api repos/OWNER/REPO --jq '.owner.id, .id'
A repository that was last created, renamed or moved before 2026-07-15 sends repo:OWNER/REPO:... instead.`,
		options: slices.Concat([]option{
			{
				name:     "deploy-role",
				value:    "NAME",
				usage:    "the NAME of the role that deploys",
				fallback: "HISTMIG_DEPLOYER",
			},
			{name: "reader-role", value: "NAME", usage: "the NAME of the read-only role", fallback: "HISTMIG_READER"},
			{
				name:  "auditor-role",
				value: "NAME",
				usage: "also make a role, NAME, that reads the archives and sees no task",
			},
			stageOption("let the role that deploys export to the STAGE, named as DB.SCHEMA.STAGE"),
			{name: "service-user", value: "NAME", usage: "the NAME of the user for CI", fallback: "HISTMIG_CI"},
			{
				name:  "public-key-file",
				value: "FILE",
				usage: "let the user sign in with the key whose public half is in FILE",
			},
			{name: "oidc-subject", value: "SUBJECT", usage: "let the user sign in with an OIDC token for SUBJECT"},
			{
				name:     "oidc-issuer",
				value:    "URL",
				usage:    "the URL of that token's issuer",
				fallback: "https://token.actions.githubusercontent.com",
			},
		}, settingOptions(), accountOptions()),
		shows: []string{"oidc-audience", "database", "schema", "warehouse", "task-warehouse", "serverless",
			"error-integration", "notify", "with", "without"},
		run: inSchema(runGrants),
	}
}

func runGrants(in *invocation, r *run.Runner) (output, error) {
	setup := grant.Setup{
		Install:      grant.Install{Schema: r.Schema, Warehouse: in.warehouse()},
		Deployer:     parsed(&in.line, "deploy-role", sqltext.ParseIdent),
		Reader:       parsed(&in.line, "reader-role", sqltext.ParseIdent),
		Auditor:      parsed(&in.line, "auditor-role", sqltext.ParseIdent),
		Stage:        parsed(&in.line, "stage", export.ParseStage).Name,
		User:         parsed(&in.line, "service-user", sqltext.ParseIdent),
		PublicKey:    parsed(&in.line, "public-key-file", in.readPublicKey),
		OIDCIssuer:   in.text("oidc-issuer"),
		OIDCSubject:  parsed(&in.line, "oidc-subject", grant.ParseSubject),
		OIDCAudience: in.connection.Audience,
	}
	if setup.OIDCSubject == "" && in.has("oidc-issuer") {
		in.progress.Warnf("--oidc-issuer has no effect without --oidc-subject")
	}
	if setup.OIDCSubject != "" && setup.OIDCAudience == "" {
		in.failf("--oidc-subject needs an audience, or a token for any other account would work here\n" +
			"Set oidc_audience in histmig.toml to the account's URL, or give --oidc-audience here and when you sign in")
	}
	if err := setup.CheckRoles(); err != nil {
		in.failf("%w", err)
	}
	if err := in.settle(); err != nil {
		return output{}, err
	}
	result, err := setup.Script(r.Migrations, in.asked)
	if err == nil {
		in.progress.WarnAll(result.Warnings)
	}
	return present(result, err, (*grant.Script).Text)
}

func (in *invocation) readPublicKey(path string) (string, error) {
	content, err := userfile.Bytes(in.ctx, path)
	if err != nil {
		return "", err
	}
	return rsakey.Public(content)
}
