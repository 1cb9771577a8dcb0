-- nothing;
// to
/* do; */
