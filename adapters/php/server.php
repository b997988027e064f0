<?php

// The PHP SDK as a server under test: its one tool hands its params to ClientGateway::sample.
// It serves stdio from the command line, and HTTP behind a web server.

use Composer\InstalledVersions;
use GuzzleHttp\Psr7\ServerRequest;
use Mcp\Exception\ToolCallException;
use Mcp\Schema\ModelPreferences;
use Mcp\Schema\Request\CreateSamplingMessageRequest;
use Mcp\Server;
use Mcp\Server\RequestContext;
use Mcp\Server\Session\FileSessionStore;
use Mcp\Server\Transport\StdioTransport;
use Mcp\Server\Transport\StreamableHttpTransport;

require __DIR__.'/vendor/autoload.php';

$sample = static function (RequestContext $context, array $params): string {
    try {
        $request = CreateSamplingMessageRequest::fromArray([
            'jsonrpc' => '2.0',
            'id' => 0,
            'method' => CreateSamplingMessageRequest::getMethod(),
            'params' => $params,
        ]);
        // The options of sample() are named as the request's properties are.
        $options = get_object_vars($request);
        // The request's decoder skips this member, but an application can pass it.
        if (isset($params['modelPreferences'])) {
            $options['preferences'] = ModelPreferences::fromArray($params['modelPreferences']);
        }
        $result = $context->getClientGateway()->sample($request->messages, $request->maxTokens, options: $options);

        return json_encode($result, JSON_THROW_ON_ERROR);
    } catch (Throwable $e) {
        throw new ToolCallException($e->getMessage(), previous: $e);
    }
};

$builder = Server::builder()
    ->setServerInfo('php', InstalledVersions::getPrettyVersion('mcp/sdk'))
    ->addTool($sample, 'conformance_sample', inputSchema: ['type' => 'object']);

if ('cli' === PHP_SAPI) {
    exit($builder->build()->run(new StdioTransport()));
}

// The answer to a sampling request reaches another process, which finds the session in a file.
$builder->setSession(new FileSessionStore(__DIR__.'/sessions'));
$response = $builder->build()->run(new StreamableHttpTransport(ServerRequest::fromGlobals()));
http_response_code($response->getStatusCode());
foreach (array_keys($response->getHeaders()) as $name) {
    header($name.': '.$response->getHeaderLine($name));
}
echo $response->getBody();
