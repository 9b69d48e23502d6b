% Save this as mine.m, put your estimator in my_mean, and run:
%
%     iterfilter check --command "octave mine.m"
%
% It is written to run in MATLAB too, as "matlab -batch mine", but has been tested only in Octave.
% If MATLAB wants the functions to come last, move the last line above them.

1;  % this makes the file a script

% X is n by d, and either may be 1. sigma is [] under --sigma unknown. request also has f, variance, threshold and seed.
% Return the mean, or a struct with the fields mean and, optionally, weights and steps.
% steps is a struct array with the fields direction and weights.
function result = my_mean(X, eta, sigma, request)
  result = mean(X, 1);
end

% ---- The rest speaks version 1 of iterfilter's protocol, and needs no change. ----

function serve(estimator)
  in_octave = exist('OCTAVE_VERSION', 'builtin') > 0;
  if in_octave
    next_line = @() input('', 's');  % fgetl(stdin) would wait for the line after this one
  else
    reader = javaObject('java.io.BufferedReader', javaObject('java.io.InputStreamReader', java.lang.System.in));
    next_line = @() char(reader.readLine());
  end
  while true
    try
      line = next_line();
    catch
      line = '';  % in Octave, the end of the input is an error
    end
    if isempty(line)
      return;
    end
    request = read_request(line);
    rng(request.seed);
    try
      fields = result_fields(estimator(request.X, request.eta, request.sigma, request));
    catch failure
      fields = error_field(failure);
    end
    fprintf('{"id": %d, %s}\n', request.id, fields);
    if in_octave
      fflush(stdout);
    end
  end
end

% Octave's jsondecode can be wrong in the last digit, and sscanf is not.
function request = read_request(line)
  first = strfind(line, '[[');
  last = strfind(line, ']]');
  for pair = regexp(line([1:first(1), last(1):end]), '"(\w+)":\s*([^,}]*)', 'tokens')
    request.(pair{1}{1}) = sscanf(pair{1}{2}, '%f');
  end
  rows = strrep(line(first(1) + 1:last(1)), 'Infinity', 'Inf');
  n = sum(rows == '[');
  rows(rows == '[' | rows == ']' | rows == ',' | rows == '"') = ' ';
  request.X = reshape(sscanf(rows, '%f'), [], n).';
end

function text = result_fields(result)
  if ~isstruct(result)
    result = struct('mean', {result});
  end
  text = ['"mean": ', json_array(result.mean)];
  if isfield(result, 'weights')
    text = [text, ', "weights": ', json_array(result.weights)];
  end
  if isfield(result, 'steps')
    steps = arrayfun(@json_step, result.steps, 'UniformOutput', false);
    text = [text, ', "steps": [', strjoin(reshape(steps, 1, []), ', '), ']'];
  end
end

function text = json_step(step)
  text = ['{"direction": ', json_array(step.direction), ', "weights": ', json_array(step.weights), '}'];
end

function text = json_array(values)
  if ~isnumeric(values) || any(imag(values(:)) ~= 0)
    error('the answer must hold real numbers');
  end
  text = sprintf('%.17g,', full(real(double(values))));
  text = ['[', text(1:end - 1), ']'];
end

function text = error_field(failure)
  message = sprintf('%s (in %s, line %d)', failure.message, failure.stack(1).name, failure.stack(1).line);
  message(double(message) < 32) = ' ';
  text = ['"error": "', strrep(strrep(message, '\', '\\'), '"', '\"'), '"'];
end

serve(@my_mean);
