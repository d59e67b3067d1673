package remote

// A browser does not tell a page why its WebSocket failed.
const dialAdvice = "; check that eigenpad serve is running there, that it was given --origin for this site, " +
	"that the browser lets this page reach the local network, and that a page from https uses wss"
